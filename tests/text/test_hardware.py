import pytest

from tagboard.errors import TagboardError
from tagboard.text.hardware import require_device


@pytest.mark.parametrize(("device", "message"), [("cuda:97", "torch finds no device 'cuda:97'"), ("gpu", "no device")])
def test_an_absent_device_is_refused(device, message):
    require_device("cpu")
    with pytest.raises(TagboardError, match=message):
        require_device(device)
