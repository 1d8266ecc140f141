bakery:
  target: prod
  outputs:
    prod: {type: postgres, host: 127.0.0.1, port: 5432, user: postgres, password: "", dbname: bakery, schema: dw}
