"""The `etho` command, from its package, on absolute paths with spaces and accents. On Windows they have a drive."""

import json
import os
import re
import subprocess
import threading
import time
import unittest
import urllib.parse
import urllib.request

from support import IS_WINDOWS, IS_WINE, RUNNER, TARGET, Package, run

LIBRARY = '(inputs: {"hp": "float = 100"}, actions: ["nap", "flee"])'
CAT = '(use: ["..\\\\common\\\\base.ron"],\r\n root: Selector([Guard(when: "hp < 5", run: Do("flee")), Do("nap")]))\r\n'
TIMEOUT = 120


class Command(Package):
    def setUp(self):
        super().setUp()
        self.unpack_command()
        self.game = self.work / "my gäme"
        self.write("common/base.ron", LIBRARY)
        self.write("ai/cat.ron", CAT)

    def write(self, name, text):
        (self.game / name).parent.mkdir(parents=True, exist_ok=True)
        (self.game / name).write_bytes(text.encode())

    def path(self, name=""):
        """As the command's own system spells it."""
        path = str(self.game / name)
        return "Z:" + path.replace("/", "\\") if IS_WINE else path

    def start(self, *arguments, stderr=subprocess.DEVNULL):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
        process = self.enterContext(subprocess.Popen([*self.command, *arguments], **pipes))
        timer = threading.Timer(TIMEOUT, process.kill)
        timer.start()
        self.addCleanup(timer.cancel)
        self.addCleanup(process.kill)
        return process

    def test_from_nothing_to_a_pack(self):
        new = self.path("new")
        self.etho("init", new)
        self.assertIn("no problems", self.etho("check", new))
        self.assertIn("passed", self.etho("test", new))
        self.etho("fmt", "--check", new)
        self.etho("init", new, status=2)
        for _ in range(2):
            self.etho("build", new, self.path("ai"), "-o", self.path("out/game.etho"))
        self.assertIn("2 behaviors", self.etho("inspect", self.path("out/game.etho"), "--summary"))

    def test_the_examples_pass(self):
        tests = sorted(path.name for path in (self.installed / "behaviors").glob("*.test.*"))
        self.assertGreater(len(tests), 10)
        self.etho("test", *tests, cwd=self.installed / "behaviors")

    @unittest.skipUnless(RUNNER, "it compares another machine's results with this one's")
    def test_packs_and_crowds_are_the_same_as_on_this_machine(self):
        folder = self.installed / "behaviors"
        for name in ["boss.ron", "neutral.ron", "villager.ron", "tactics.ron"]:
            self.etho("build", name, "-o", "there.etho", cwd=folder)
            run(os.environ["ETHO"], "build", name, "-o", "here.etho", cwd=folder)
            self.assertEqual((folder / "there.etho").read_bytes(), (folder / "here.etho").read_bytes())
            for agents in ["3", "1500"]:
                crowd = ["run", "here.etho", "--agents", agents, "--ticks", "90", "--threads", "2", "--format", "json"]
                there = json.loads(self.etho(*crowd, cwd=folder))
                self.assertEqual(
                    there["state_hash"], json.loads(run(os.environ["ETHO"], *crowd, cwd=folder))["state_hash"]
                )
        if TARGET.startswith("aarch64"):
            self.assertEqual(there["vectors"], "128-bit vectors")

    def test_fmt_keeps_line_endings(self):
        self.etho("fmt", "--check", self.path("ai"), status=1)
        self.etho("fmt", self.path())
        self.etho("fmt", "--check", self.path())
        text = (self.game / "ai/cat.ron").read_bytes()
        self.assertNotEqual(text, CAT.encode())
        self.assertEqual(text.count(b"\n"), text.count(b"\r\n"))
        self.assertEqual(os.listdir(self.game / "ai"), ["cat.ron"])

    def test_an_error_names_its_file_once(self):
        self.write("common/base.ron", LIBRARY.replace("float", "flaot"))
        text = self.etho("check", self.path(), status=1)
        self.assertEqual(text.count("error["), 1, text)
        self.assertIn(self.path("common/base.ron:1:").replace("\\", "/"), text.replace("\\", "/"))
        self.assertNotIn("\x1b", text)

    def test_watch_sees_a_library_change(self):
        lines = iter(self.start("check", "--watch", self.path("ai"), stderr=subprocess.PIPE).stderr)
        next(line for line in lines if b"watching" in line)
        self.write("common/base.ron", LIBRARY.replace("flee", "flea"))
        self.assertIn(b"`flee`", next(line for line in lines if b"error[" in line))

    @unittest.skipIf(os.name == "nt", "it needs a pseudo-terminal")
    def test_a_console_gets_colours(self):
        self.write("ai/cat.ron", CAT.replace("nap", "nop"))
        ours, theirs = os.openpty()
        environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
        command = [*self.command, "check", self.path("ai")]
        with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment):
            os.close(theirs)
            shown = b""
            while b"checked" not in shown:
                shown += os.read(ours, 4096)
        os.close(ours)
        self.assertRegex(shown, rb"\x1b\[[0-9;]*[39]1m(\x1b\[[0-9;?]*[a-z])*error")

    def test_the_language_server_follows_paths(self):
        def uri(name):
            # VS Code's spelling has a small drive letter and an escaped colon.
            path = self.path(name).replace("\\", "/")
            return "file://" + urllib.parse.quote("/" + path[0].lower() + path[1:] if IS_WINDOWS else path)

        def send(method, params, **more):
            body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()

        def receive(is_wanted):
            while True:
                length = int(server.stdout.readline().split(b":")[1])
                server.stdout.readline()
                if is_wanted(message := json.loads(server.stdout.read(length))):
                    return message

        server = self.start("lsp")
        send("initialize", {"capabilities": {}, "rootUri": uri("")}, id=1)
        receive(lambda message: message.get("id") == 1)
        send("initialized", {})
        cat = {"uri": uri("ai/cat.ron")}
        send(
            "textDocument/didOpen",
            {"textDocument": cat | {"languageId": "ron", "version": 1, "text": CAT.replace("nap", "nop")}},
        )
        found = receive(lambda message: message.get("params", {}).get("diagnostics"))["params"]
        self.assertEqual(found["uri"], cat["uri"])
        self.assertIn("`nop`", found["diagnostics"][0]["message"])

        at_flee = {"line": 1, "character": CAT.splitlines()[1].index("flee")}
        send("textDocument/rename", {"textDocument": cat, "position": at_flee, "newName": "bolt"}, id=2)
        edit = json.dumps(receive(lambda message: message.get("id") == 2)["result"])
        edited = {urllib.parse.unquote(name).lower() for name in re.findall(r'"(file:[^"]*)"', edit)}
        self.assertEqual(
            edited, {urllib.parse.unquote(uri(name)).lower() for name in ["ai/cat.ron", "common/base.ron"]}
        )

    def test_the_studio_reads_writes_and_watches(self):
        def ask(route, body=None):
            data = json.dumps(body).encode() if body else None
            request = urllib.request.Request(url + route, data, {"Content-Type": "application/json"})
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=TIMEOUT) as reply:
                return reply.read().decode()

        url = self.start("studio", self.path()).stdout.readline().decode().strip()
        self.assertIn("studio.js", ask(""))
        self.assertEqual(
            re.findall(r'"path":"([^"]*)"', ask("files", {"ask": "list"})), ["ai/cat.ron", "common/base.ron"]
        )
        ask("engine", {"ask": "open", "path": "ai/cat.ron"})
        old = json.loads(ask("files", {"ask": "read", "path": "common/base.ron"}))
        saved = LIBRARY.replace('{"hp"', '{"thirst": "float", "hp"')
        ask("files", {"ask": "save", "path": "common/base.ron", "text": saved, "stamp": old["stamp"]})
        self.assertEqual((self.game / "common/base.ron").read_text(), saved)

        self.write("common/base.ron", saved.replace("thirst", "hunger"))
        deadline = time.monotonic() + TIMEOUT
        while "hunger" not in ask("engine", {"ask": "look", "at": {}}):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.1)
