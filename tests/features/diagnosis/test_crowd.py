from datetime import UTC, datetime, timedelta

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


async def test_a_buried_fault_is_found_in_a_crowd_though_its_streams_are_out_of_order(start_app, fake_docker):
    began = datetime.now(UTC) - timedelta(minutes=10)
    routine = [(began + timedelta(seconds=number), f"INFO tick {number}") for number in range(60)]
    overtaking = (began + timedelta(milliseconds=5), "INFO flushing")
    fault = (began - timedelta(milliseconds=5), "ERROR queue is corrupt, switching to read-only mode")
    fake_docker.add("worker", logs=[overtaking, fault, *routine])
    for number in range(12):
        fake_docker.add(f"app{number}", logs=["INFO Ready"])
    assert "queue is corrupt" in (await (await start_app()).ask("/problems")).text
