"""What tokens cost: by the settings, or else by the price list that genai-prices ships with."""

import math
from dataclasses import asdict, dataclass
from decimal import Decimal

from lifecycle.settings.limits import MICROS_PER_USD
from lifecycle.settings.schema import Price


@dataclass(frozen=True)
class Tokens:
    """Of one response: prices can depend on a request's size."""

    input_tokens: int = 0
    """With those read from the cache and written to it."""
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


def cost_of(tokens: Tokens, model: str, price: Price | None) -> int | None:
    """Micro-dollars, rounded up. None if the model, which may be `provider:name`, has no price."""
    if price is None:
        return _listed(tokens, model)
    cached = tokens.cache_read_tokens + tokens.cache_write_tokens
    amounts = (
        (max(tokens.input_tokens - cached, 0), price.input),
        (tokens.output_tokens, price.output),
        (tokens.cache_read_tokens, price.input if price.cache_read is None else price.cache_read),
        (
            tokens.cache_write_tokens,
            price.input if price.cache_write is None else price.cache_write,
        ),
    )
    # Dollars for a million tokens are micro-dollars for one.
    return math.ceil(sum(count * Decimal(str(rate)) for count, rate in amounts))


def is_priced(model: str, price: Price | None) -> bool:
    return cost_of(Tokens(1, 1), model, price) is not None


def unpriced(model: str) -> str:
    return (
        f"no price is known for {model}, so no budget could hold; give its coder one in dollars "
        "for a million tokens, such as price = { input = 3, output = 15 }"
    )


def _listed(tokens: Tokens, model: str) -> int | None:
    from genai_prices import Usage, calc_price  # slow to import

    provider, _, name = model.partition(":")
    for reference, provider_id in ((name, provider), (name, None)) if name else ((model, None),):
        try:
            usd = calc_price(Usage(**asdict(tokens)), reference, provider_id=provider_id)
        except (LookupError, ValueError):
            continue
        return math.ceil(usd.total_price * MICROS_PER_USD)
    return None
