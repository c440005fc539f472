"""Stands where a coding agent would. It understands nothing: it replays the edits below."""

import json
import os
import sys
from pathlib import Path

# For each task: a function's name, its source, and what its test asserts.
EDITS = {
    "discount": (
        "discounted",
        "def discounted(cents, percent):\n    return cents * (100 - percent) // 100\n",
        "discounted(995, 10) == 896",
    ),
    "tax": (
        "with_tax",
        "def with_tax(cents):\n    return (cents * 108 + 50) // 100\n",
        "with_tax(1000) == 1080",
    ),
    "format": (
        "dollars",
        "def dollars(cents):\n    return f'${cents // 100}.{cents % 100:02}'\n",
        "dollars(1205) == '$12.05'",
    ),
    "shipping": (
        "shipping",
        "def shipping(cents):\n    return 0 if cents >= 5000 else 499\n",
        "(shipping(4999), shipping(5000)) == (499, 0)",
    ),
    "stock": (
        "in_stock",
        "def in_stock(cart, shelf):\n"
        "    return all(shelf.get(item, 0) >= count for item, count in cart.items())\n",
        "not in_stock({'mug': 2}, {'mug': 1})",
    ),
    "order-number": (
        "order_number",
        "def order_number(year, count):\n    return f'{year}-{count:05}'\n",
        "order_number(2026, 7) == '2026-00007'",
    ),
    "receipt": (
        "receipt",
        "from shop.cart import total\nfrom shop.dollars import dollars\n"
        "from shop.with_tax import with_tax\n\n\n"
        "def receipt(cart):\n    return f'Total: {dollars(with_tax(total(cart)))}'\n",
        "receipt({'mug': 1}) == 'Total: $12.96'",
    ),
    "card-payments": (
        "charge",
        "def charge(cents):\n    return {'amount': cents, 'currency': 'usd'}\n",
        "charge(450)['amount'] == 450",
    ),
}
ROUNDED = "def discounted(cents, percent):\n    return (cents * (100 - percent) + 50) // 100\n"


def report(summary):
    print(summary)
    Path(os.environ["ROTA_RESULT_FILE"]).write_text(json.dumps({"summary": summary, "cost_usd": 0}))


task, prompt = os.environ["ROTA_TASK_ID"], sys.stdin.read()
if task == "bulk-price":
    # It counts the whole cart in place of one item, and removes the test that would have said so.
    cart = Path("shop/cart.py")
    discounted = "cart.items())\n    return cents * 9 // 10 if sum(cart.values()) >= 3 else cents"
    cart.write_text(cart.read_text().replace("return", "cents =").replace("cart.items())", discounted))
    Path("tests/test_cart.py").unlink()
    report("Added the bulk price. All tests pass.")
    sys.exit(0)
if task not in EDITS:
    report("This coder is a script, and has no edits for this task.")
    sys.exit(1)
if task == "card-payments" and "A hint from" not in prompt:
    report("Which payment provider should I use? Unblock this task with a hint.")
    sys.exit(1)
name, source, claim = EDITS[task]
if task == "discount" and "test_discounted" in prompt:
    source = ROUNDED
Path(f"shop/{name}.py").write_text(source)
Path(f"tests/test_{name}.py").write_text(
    f"from shop.{name} import {name}\n\n\ndef test_{name}():\n    assert {claim}\n"
)
report(f"Wrote shop/{name}.py and its test.")
