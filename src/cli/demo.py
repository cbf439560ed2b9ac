from typing import Literal

from mcp.server.fastmcp import FastMCP

mcp = FastMCP("bookshop")

Edition = Literal["hardback", "paperback", "audio"]


@mcp.tool()
def find_books(author: str, branch: str = "main", limit: int = 10) -> str:
    """Find the books of an author that are in stock."""
    return f"No books by {author} are in stock."


@mcp.tool()
def order_book(isbn: str, edition: Edition) -> str:
    """Order a book from the publisher."""
    return f"Ordered {isbn} as {edition}."
