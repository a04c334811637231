# Stands in for n8n's image, with its user and port. It runs the real n8n if lab/n8n.sh's folders are mounted.
FROM tonttu-lab/base
# Conda's Node looks for its OpenSSL settings where it was installed, and stops if it may not.
RUN useradd --uid 1000 --user-group node && install -d -o node -g node /home/node /home/node/.n8n && chmod a+x /root
ENV NODE_ENV=production PATH=/opt/node/bin:$PATH RES_OPTIONS="timeout:1 attempts:1"
WORKDIR /home/node
USER 1000:1000
CMD [ -d /opt/n8n ] && exec node /opt/n8n/node_modules/n8n/bin/n8n || exec python3 -m http.server 5678
