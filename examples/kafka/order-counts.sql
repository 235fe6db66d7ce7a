CREATE TABLE orders (customer STRING, id BIGINT, arrived AS PROCTIME()) WITH (
  'connector' = 'kafka',
  'properties.bootstrap.servers' = '{{env.BROKERS}}',
  'topic' = 'orders',
  'scan.startup.mode' = 'earliest-offset',
  'format' = 'csv'
);

CREATE TABLE order_counts (customer STRING, id BIGINT, orders BIGINT) WITH (
  'connector' = 'kafka',
  'properties.bootstrap.servers' = '{{env.BROKERS}}',
  'topic' = 'order-counts-sql',
  'key.format' = 'raw',
  'key.fields' = 'customer',
  'value.format' = 'csv',
  'sink.delivery-guarantee' = 'exactly-once',
  'sink.transactional-id-prefix' = 'sql-order-counts',
  'properties.transaction.timeout.ms' = '900000'
);

INSERT INTO order_counts
SELECT customer, id, COUNT(*) OVER (PARTITION BY customer ORDER BY arrived) FROM orders;
