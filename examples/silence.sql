-- Sensors that have reported within the hour, but not in the last 30 seconds.
-- A _diff of 1 says that one has fallen silent, and -1 that it is back.
CREATE STREAM readings WITH (path = 'examples/sensors.csv');

SELECT sensor FROM readings [RANGE 1 HOUR]
EXCEPT
SELECT sensor FROM readings [RANGE 30 SECONDS];
