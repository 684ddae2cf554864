"""A visitor without a browser: Streamlit's own messages over a websocket, to our own server on loopback."""

import asyncio
import secrets
import time
from contextlib import asynccontextmanager

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

PATIENCE_SECONDS = 300


class Session:
    def __init__(self, socket):
        self.socket = socket
        self.id = self.page = self.page_hash = self.link = ""
        self.elements = []  # each with the id of its fragment
        self.poll = None
        self._elements, self._poll = [], None  # of the run that is being drawn

    async def open(self, page, link=""):
        """Go to a page, and give the seconds until it is drawn."""
        self.page, self.page_hash, self.link = page, "", link
        return await self.rerun()

    async def result(self):
        """Poll as a browser does until the page shows no job under way, and give its text."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            while self.poll:
                await asyncio.sleep(self.poll.interval)
                await self.rerun(self.poll.fragment_id)
        return "\n".join(element.markdown.body for element, _ in self.elements).replace("\\", "").replace("\u2060", "")

    async def upload(self, address, name, content):
        """Give the page's first uploader a file, and give the seconds until the page is drawn with it."""
        request = BackMsg()
        request.file_urls_request.file_names.append(name)
        request.file_urls_request.session_id = self.id
        await self.socket.send(request.SerializeToString())
        while not (reply := ForwardMsg.FromString(await self.socket.recv())).HasField("file_urls_response"):
            pass
        [urls] = reply.file_urls_response.file_urls
        start = time.perf_counter()
        await asyncio.to_thread(_put, address, urls.upload_url, name, content)
        state = WidgetState(id=next(each.file_uploader.id for each, _ in self.elements if each.file_uploader.id))
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(content), file_id=urls.file_id, file_urls=urls
        )
        await self.rerun(widget=state)
        return time.perf_counter() - start

    async def rerun(self, fragment="", widget=None):
        request = BackMsg()
        state = request.rerun_script
        state.page_name, state.query_string, state.fragment_id = self.page, self.link, fragment
        state.page_script_hash = self.page_hash
        if widget:
            state.widget_states.widgets.append(widget)
        start = time.perf_counter()
        await self.socket.send(request.SerializeToString())
        async with asyncio.timeout(PATIENCE_SECONDS):
            while self._take(ForwardMsg.FromString(await self.socket.recv())):
                pass
        return time.perf_counter() - start

    def _take(self, message):
        """Note one message, and say whether more are to come."""
        match message.WhichOneof("type"):
            case "new_session":
                self.id = message.new_session.initialize.session_id
            case "navigation":
                self.page_hash = message.navigation.page_script_hash
            case "auto_rerun":
                self._poll = message.auto_rerun
            case "delta" if message.delta.HasField("new_element"):
                element = message.delta.new_element
                failed = element.HasField("exception") or element.alert.format == element.alert.ERROR
                assert not failed, element
                self._elements.append((element, message.delta.fragment_id))
            case "script_finished":
                if message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                    self.elements, self.poll = self._elements, self._poll
                self._elements, self._poll = [], None
                return message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
        return True


def _put(address, path, name, content):
    with requests.Session() as client:
        client.trust_env = False
        token = client.get(f"{address}/_stcore/health").cookies["_streamlit_xsrf"]
        client.put(address + path, files={name: (name, content)}, headers={"X-Xsrftoken": token}).raise_for_status()


@asynccontextmanager
async def session(address, secret=None):
    """One page load. Loads with one secret are one visitor's."""
    stream = f"{address.replace('http', 'ws')}/_stcore/stream"
    cookie = {"Cookie": f"motifnest={secret or secrets.token_hex(16)}"}
    options = {"max_size": None, "proxy": None, "open_timeout": PATIENCE_SECONDS, "ping_interval": None}
    async with connect(stream, subprotocols=["streamlit"], additional_headers=cookie, **options) as socket:
        yield Session(socket)
