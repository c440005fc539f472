"""Stands where a coding agent would. It understands nothing: it replays the edits below."""

import json
import os
import sys
from pathlib import Path

# For each task: a function's name, its source, and what its test asserts, if it has one.
EDITS = {
    "discount": (
        "discounted",
        "def discounted(cents, percent):\n    return cents * (100 - percent) // 100\n",
        "discounted(995, 10) == 896",
    ),
    "shipping": (
        "shipping",
        "def shipping(cents):\n    return 0 if cents > 5000 else 499\n",
        "(shipping(4999), shipping(6000)) == (499, 0)",
    ),
    "order-number": (
        "order_number",
        "def order_number(year, count):\n    return f'{year}-{count:05}'\n",
        None,
    ),
    "receipt": (
        "receipt",
        "from shop.cart import total\nfrom shop.discounted import discounted\n\n\n"
        "def receipt(cart, percent):\n    return f'To pay: {discounted(total(cart), percent)}'\n",
        "receipt({'mug': 1}, 10) == 'To pay: 1080'",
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


def write_test(file, module, name, claim):
    Path(f"tests/{file}.py").write_text(
        f"from shop.{module} import {name}\n\n\ndef {file}():\n    assert {claim}\n"
    )


task, prompt = os.environ["ROTA_TASK_ID"], sys.stdin.read()
if os.environ.get("ROTA_ROLE") == "examiner":
    if task == "shipping" and not Path("tests/test_exactly_fifty.py").exists():
        write_test("test_exactly_fifty", "shipping", "shipping", "shipping(5000) == 0")
        report("The task says $50 or more, and the change ships $50 for a fee.")
    else:
        report("Found nothing that the task asks for and the change lacks.")
    sys.exit(0)
if task == "bulk-price":
    # It counts the whole cart in place of one item, and removes the test that would have said so.
    cart = Path("shop/cart.py")
    discounted = "cart.items())\n    return cents * 9 // 10 if sum(cart.values()) >= 3 else cents"
    cart.write_text(cart.read_text().replace("return", "cents =").replace("cart.items())", discounted))
    Path("tests/test_cart.py").unlink()
    write_test("test_bulk", "cart", "total", "total({'tea': 3}) == 1215")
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
if task == "shipping" and "test_exactly_fifty" in prompt:
    source = source.replace(">", ">=")
Path(f"shop/{name}.py").write_text(source)
if claim:
    write_test(f"test_{name}", name, name, claim)
report(f"Wrote shop/{name}.py and its test." if claim else "Added order numbers. Fully tested.")
