import asyncio

import numpy as np

import cnn_explorable as cx

NETWORK = cx.pretrained("digits")
HOURGLASS = cx.Drawing([[(0, 0), (1, 0), (0, 1), (1, 1), (0, 0)]])


def test_saliency_shows_only_the_newest_covering_and_a_still_does_not_wait():
    async def session():
        widget = cx.Saliency(NETWORK)
        widget.show(HOURGLASS)
        assert widget.evidence.lost is None
        await widget.jobs.wait()
        lost = widget.evidence.lost
        widget.cover = 3
        widget.picture()
        assert not np.allclose(widget.evidence.lost, lost)
        await widget.jobs.wait()
        return lost

    plain = cx.Saliency(NETWORK)
    plain.show(HOURGLASS)
    np.testing.assert_allclose(asyncio.run(session()), plain.evidence.lost, atol=1e-5)
