import asyncio
import enum
from typing import Literal

from mcp.server.fastmcp import FastMCP
from pydantic import BaseModel, Field

from reactparse import Parser


class Size(enum.Enum):
    SMALL = "small"


class Pizza(BaseModel):
    kind: Literal["pizza"]
    size: Size
    extras: list[str] | None = None


class Drink(BaseModel):
    kind: Literal["drink"]
    litres: float = Field(gt=0)


class Order(BaseModel):
    items: list[Pizza | Drink]
    next: "Order | None" = None


def place(order: Order, table: int | None = None) -> Order:
    """Place an order."""
    return order


REPLY = """Action: place
Action Input: {"order": {"items": [{"kind": "pizza", "size": "Small", "extras": "olives"}],
  "next": {"items": {"kind": "drink", "litres": "0.5"}}}, "table": "4"}"""
WANTED = Order(
    items=[Pizza(kind="pizza", size=Size.SMALL, extras=["olives"])],
    next=Order(items=[Drink(kind="drink", litres=0.5)]),
)


def test_pydantic_parameters_and_an_mcp_servers_schema():
    server = FastMCP()
    server.add_tool(place)
    for tools in ([place], asyncio.run(server.list_tools())):
        parser = Parser(tools=tools)
        arguments = parser.parse(REPLY).arguments
        assert (Order(**arguments["order"]), arguments["table"]) == (WANTED, 4)
        assert (
            '"order.next.items[0].litres" must be number (> 0)'
            in parser.parse(REPLY.replace("0.5", "-1")).hint
        )
    assert Parser(tools=[place]).tools[0].function(**arguments) == WANTED
