"""Vanna's agent with its SQL tool. It is given the schema, so it needs no call to explore.

Usage: vanna_peer.py DATABASE. It answers each line of standard input with one line.
"""

import asyncio
import sqlite3
import sys
from contextlib import closing

from vanna import (
    Agent,
    AgentConfig,
    DefaultSystemPromptBuilder,
    RichTextComponent,
    ToolRegistry,
    User,
)
from vanna.core.user import RequestContext, UserResolver
from vanna.integrations.local.agent_memory import DemoAgentMemory
from vanna.integrations.openai import OpenAILlmService
from vanna.integrations.sqlite import SqliteRunner
from vanna.tools import RunSqlTool


class OneUser(UserResolver):
    async def resolve_user(self, request_context: RequestContext) -> User:
        return User(id="analyst")


def build(path: str) -> Agent:
    with closing(sqlite3.connect(path)) as db:
        schema = "\n".join(sql for (sql,) in db.execute("SELECT sql FROM sqlite_schema WHERE type = 'table'"))
    tools = ToolRegistry()
    tools.register_local_tool(RunSqlTool(SqliteRunner(path)), access_groups=[])
    return Agent(
        llm_service=OpenAILlmService(model="stub"),
        tool_registry=tools,
        user_resolver=OneUser(),
        agent_memory=DemoAgentMemory(),
        config=AgentConfig(stream_responses=False),
        system_prompt_builder=DefaultSystemPromptBuilder(f"Answer questions from this SQLite database.\n{schema}"),
    )


async def main() -> None:
    agent = build(sys.argv[1])
    for question in sys.stdin:
        parts = [part.rich_component async for part in agent.send_message(RequestContext(), question.strip())]
        print(repr([part.content for part in parts if isinstance(part, RichTextComponent)]), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
