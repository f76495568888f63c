"""The tiny agent behind a socket: agent_service.py PORT [TRAIT...], or PORT send USER TEXT."""

import os
import socket
import sys
import threading
import time
from socketserver import StreamRequestHandler, TCPServer

agents = {}


def take_turn(user, text):
    from agent_tiny import TinyAgent

    if user not in agents:
        first = next(iter(agents.values()), None)
        agents[user] = agent = TinyAgent("anthropic", *traits)
        agent.user = f" The user is {user}."
        if first and "shares-history" in traits:
            agent.history = first.history
        if first and "shares-head" in traits:
            agent.user = first.user
    if "shares-last" in traits:
        for other in agents.keys() - {user}:
            agents[other].user = f" Last heard: {text}"
    if "crashes" in traits and agents[user].requests > 4:
        print("out of memory", flush=True)
        os._exit(3)
    time.sleep(0.3 * ("answers-later" in traits))
    try:
        agents[user].turn(text)
    except Exception:
        if "dies-of-errors" in traits:
            os._exit(1)


class Handler(StreamRequestHandler):
    def handle(self):
        if line := self.rfile.readline().decode().strip():
            work = threading.Thread(target=take_turn, args=line.split(" ", 1))
            work.start()
            work.join(0 if "answers-later" in traits else None)


if __name__ == "__main__":
    address, traits = ("127.0.0.1", int(sys.argv[1])), sys.argv[2:]
    if traits[:1] != ["send"]:
        TCPServer(address, Handler).serve_forever()
    with socket.create_connection(address) as service:
        service.sendall(" ".join([*traits[1:], "\n"]).encode())
        service.recv(1)
