-- One-minute bars for each share, with the volume-weighted average price. DECIMAL keeps the cents exact.
CREATE STREAM trades (ts TIMESTAMP, symbol TEXT, price DECIMAL(10, 2), size BIGINT) WITH (path = 'examples/trades.csv');

SELECT window_start AS minute, symbol,
  first(price) AS open, max(price) AS high, min(price) AS low, last(price) AS close,
  sum(size) AS volume, round(sum(price * size) / sum(size), 3) AS vwap
FROM TUMBLE(trades, ts, INTERVAL '1 minute')
GROUP BY window_start, symbol;
