- id: discount
  title: Take a percentage off a price
  module: pricing
  acceptance: [Rounds half a cent up]
- id: tax
  title: Add sales tax to a price
  module: pricing
- id: format
  title: Show cents as dollars
  module: pricing
- id: shipping
  title: Ship large orders free
  module: pricing
- id: bulk-price
  title: Take a tenth off three or more of one item
  module: pricing
- id: stock
  title: Tell whether a cart is in stock
  module: checkout
- id: card-payments
  title: Take card payments
  module: checkout
- id: order-number
  title: Number each order
  module: checkout
- id: receipt
  title: Print a receipt
  module: checkout
  depends_on: [tax, format]
