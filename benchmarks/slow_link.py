"""A proxy on loopback that delays, and can throttle, whatever passes through it."""

import asyncio
import threading
import time


class SlowLink:
    """Listens on `port`. Set `round_trip` (seconds) and `bits_a_second` at any time."""

    def __init__(self, target_port: int) -> None:
        self.round_trip, self.bits_a_second = 0.0, float("inf")
        self._target, self._free_at = target_port, {"up": 0.0, "down": 0.0}
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, daemon=True).start()
        starting = asyncio.start_server(self._connect, "127.0.0.1", 0)
        server = asyncio.run_coroutine_threadsafe(starting, loop).result()
        self.port = server.sockets[0].getsockname()[1]

    async def _connect(self, from_browser, to_browser) -> None:
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._target)
        both = (
            self._carry(from_browser, to_server, "up"),
            self._carry(from_server, to_browser, "down"),
        )
        await asyncio.gather(*both, return_exceptions=True)

    async def _carry(self, reader, writer, way: str) -> None:
        queue: asyncio.Queue = asyncio.Queue()

        async def deliver() -> None:
            while (item := await queue.get())[1] and not writer.is_closing():
                await asyncio.sleep(item[0] - time.monotonic())
                writer.write(item[1])
            writer.close()

        delivery, data = asyncio.create_task(deliver()), b"start"
        while data:
            data = await reader.read(16384)
            start = max(self._free_at[way], time.monotonic())
            self._free_at[way] = start + 8 * len(data) / self.bits_a_second
            queue.put_nowait((self._free_at[way] + self.round_trip / 2, data))
        await delivery
