from tonttu_adapter.docker.secrets import SecretIndex


async def test_the_work_on_secrets_does_not_repeat_for_each_container(start_app, fake_docker, monkeypatch):
    rounds, learn = [], SecretIndex.learn_from

    async def counted(index, containers):
        rounds.append(len(containers))
        await learn(index, containers)

    monkeypatch.setattr(SecretIndex, "learn_from", counted)
    for number in range(30):
        fake_docker.add(f"app{number}", logs=["INFO Ready"])
    assert "30 containers" in (await (await start_app()).ask("/problems")).text
    assert len(rounds) <= 3


async def test_a_diagnosis_lists_the_containers_once(start_app, fake_docker):
    fake_docker.add("app", logs=["INFO Ready"])
    assert "looks healthy" in (await (await start_app()).ask("/why app")).text
    assert fake_docker.requests.count("/containers/json") == 1
