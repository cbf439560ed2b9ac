# The tools of a shop's support agent.
version: 1.4.0
tools:
  - name: execute_sql
    description: Run a read-only query against the shop's data.
    input_schema:
      type: object
      properties:
        database: # one of the replicas
          type: string
          description: Which database to query.
        query:
          type: string
          description: One SELECT statement.
          examples: [SELECT 1]
      required: [database, query]

  # Money moves here.
  - name: refund_order
    description: Refund an order to its original payment method. ONLY after the customer confirms.
    input_schema:
      type: object
      properties:
        order_id:
          type: string
          pattern: ^ORD-\d{4}$
        reason:
          type: string
          enum: [damaged, late, unwanted]
      required: [order_id]

  - name: track_parcel
    description: Say where a parcel is.
    input_schema:
      type: object
      properties:
        parcel_id: {type: string}
      required: [parcel_id]
