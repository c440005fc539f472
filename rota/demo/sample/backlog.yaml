- id: discount
  title: Take a percentage off a price
  module: pricing
  acceptance: [Rounds half a cent up]
- id: bulk-price
  title: Take a tenth off three or more of one item
  module: pricing
- id: shipping
  title: Ship orders of $50 or more free
  module: checkout
- id: order-number
  title: Number each order
  module: checkout
- id: card-payments
  title: Take card payments
  module: checkout
- id: receipt
  title: Print a receipt
  module: pricing
  depends_on: [discount]
