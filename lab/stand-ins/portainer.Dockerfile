# Stands in for Portainer's image, with the stub of its API.
FROM tonttu-lab/base
COPY portainer_stub.py /
COPY serving.py /tests/support/
ENTRYPOINT ["python3", "/portainer_stub.py"]
