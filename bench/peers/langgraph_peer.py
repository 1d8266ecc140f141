"""A LangGraph SQL agent of the usual shape: list tables, read schemas, write, check, run, answer.

Usage: langgraph_peer.py DATABASE. It answers each line of standard input with one line.
"""

import sys
from itertools import pairwise
from typing import Any

from langchain_community.agent_toolkits.sql.toolkit import SQLDatabaseToolkit
from langchain_community.utilities.sql_database import SQLDatabase
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

Update = dict[str, list[AnyMessage]]

WRITE = "Answer the question from a SQLite database. Run one read-only query, then state its result."
CHECK = "Look for mistakes in this SQLite query. Run it, corrected if need be."


def last_call(state: MessagesState) -> dict[str, Any] | None:
    message = state["messages"][-1]
    return message.tool_calls[0]["args"] if isinstance(message, AIMessage) and message.tool_calls else None


def build(path: str) -> StateGraph[MessagesState]:
    model = ChatOpenAI(model="stub")
    toolkit = SQLDatabaseToolkit(db=SQLDatabase.from_uri(f"sqlite:///{path}"), llm=model)
    tools = {tool.name: tool for tool in toolkit.get_tools()}
    chooser = model.bind_tools([tools["sql_db_schema"]], tool_choice="any")
    writer = model.bind_tools([tools["sql_db_query"]])
    checker = model.bind_tools([tools["sql_db_query"]], tool_choice="any")

    def list_tables(state: MessagesState) -> Update:
        return {"messages": [AIMessage(f"The tables are: {tools['sql_db_list_tables'].invoke('')}")]}

    def choose(state: MessagesState) -> Update:
        return {"messages": [chooser.invoke(state["messages"])]}

    def write(state: MessagesState) -> Update:
        return {"messages": [writer.invoke([SystemMessage(WRITE), *state["messages"]])]}

    def check(state: MessagesState) -> Update:
        checked = checker.invoke([SystemMessage(CHECK), HumanMessage((last_call(state) or {})["query"])])
        checked.id = state["messages"][-1].id  # so that it replaces the draft
        return {"messages": [checked]}

    graph = StateGraph(MessagesState)
    for step in (list_tables, choose, write, check):
        graph.add_node(step)
    graph.add_node("schema", ToolNode([tools["sql_db_schema"]]))
    graph.add_node("run", ToolNode([tools["sql_db_query"]]))
    for start, end in pairwise([START, "list_tables", "choose", "schema", "write"]):
        graph.add_edge(start, end)
    graph.add_conditional_edges("write", lambda state: "check" if last_call(state) else END)
    graph.add_edge("check", "run")
    graph.add_edge("run", "write")
    return graph


def main() -> None:
    agent = build(sys.argv[1]).compile()
    for question in sys.stdin:
        state = agent.invoke(MessagesState(messages=[HumanMessage(question.strip())]))
        print(repr(state["messages"][-1].content), flush=True)


if __name__ == "__main__":
    main()
