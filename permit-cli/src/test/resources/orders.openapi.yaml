openapi: 3.1.0
info: {title: Orders, version: "1"}
servers:
  - url: https://{region}.api.example/v1
    variables: {region: {default: eu}}
paths:
  /orders:
    get:
      operationId: orders.list
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100}}
        - {name: status, in: query, schema: {type: array, items: {enum: [open, paid]}}}
        - {name: country, in: query, schema: {type: string, enum: [NO, SE, on]}}
        - {name: size, in: query, schema: {type: integer, enum: [10, 50]}}
        - {name: fields, in: query, explode: false, schema: {type: array, items: {enum: [id, total]}}}
        - name: total
          in: query
          style: deepObject
          schema:
            anyOf:
              - {type: integer, minimum: 0}
              - {type: object, properties: {above: {type: integer, minimum: 0}}}
        - name: paging
          in: query
          schema: {type: object, additionalProperties: false, properties: {page: {type: integer, minimum: 1}}}
    post:
      operationId: orders.create
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
  /orders/search:
    get:
      operationId: orders.search
      parameters: [{name: basket, in: cookie, schema: {type: string}}]
  /orders/{id}:
    parameters:
      - &id {name: id, in: path, required: true, schema: {type: string}}
      - $ref: "#/components/parameters/Tenant"
    get: {operationId: orders.read}
    put:
      operationId: orders.replace
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [id], additionalProperties: false, properties: {id: {type: string}, note: {type: string}}}
    patch:
      operationId: orders.patch
      requestBody:
        required: true
        content:
          application/json-patch+json:
            schema: {type: array, items: {type: object, required: [op], properties: {op: {enum: [add, remove]}}}}
    delete:
      operationId: orders.delete
      requestBody:
        content: {application/json: {schema: {type: object, required: [reason], properties: {reason: {enum: [fraud, twice]}}}}}
  /orders/{id}:pay:
    post:
      operationId: orders.pay
      parameters: [{<<: *id, description: The order.}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - {type: object, required: [type, cents], properties: {type: {const: card}, cents: {type: integer, minimum: 50, maximum: 500}}}
                - {type: object, required: [type, cents, iban], properties: {type: {const: bank}, cents: {type: integer, minimum: 1, maximum: 9000}, iban: {type: string}}}
  /refunds/:
    post:
      operationId: refunds.create
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [cents, tags]
              properties: {cents: {type: integer, minimum: 1}, tags: {type: object, properties: {a: {enum: [x]}}}}
  /files:
    post:
      operationId: files.upload
      requestBody:
        required: true
        content: {multipart/form-data: {schema: {type: object, required: [file], properties: {file: {type: string}}}}}
components:
  parameters:
    Tenant: {name: X-Tenant-Id, in: header, schema: {enum: [acme, zenith]}}
  schemas:
    Order:
      allOf:
        - type: object
          required: [number, currency, lines]
          properties:
            number: {type: string, readOnly: true}
            currency: {enum: [EUR, USD]}
            adjustment: {type: number, maximum: 20}
            rate: {type: number, exclusiveMinimum: 0}
            priority: {type: [integer, "null"], minimum: 1, maximum: 3}
            note: {type: string, maxLength: 5000}
            parent: {$ref: "#/components/schemas/Order"}
            lines:
              type: array
              items:
                type: object
                required: [qty]
                properties:
                  qty: {type: integer, exclusiveMinimum: 0, maximum: 99}
                  sizes: {type: array, items: {enum: [S, M]}}
        - properties:
            adjustment: {maximum: 10}
            gift: {type: [object, "null"], properties: {wrap: {enum: [red]}}}
