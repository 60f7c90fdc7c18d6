-- Sends a file's ready-made requests in turn, from a given one on. Each follows a line with its length.
local requests, at = {}, 0

function init(args)
  local file = assert(io.open(args[1], "rb"))
  for length in file:lines() do
    requests[#requests + 1] = file:read(tonumber(length))
  end
  at = tonumber(args[2])
end

function request()
  at = at % #requests + 1
  return requests[at]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"count": %d, "seconds": %f, "refused": %d, "lost": %d, "p50": %f, "p99": %f}',
    summary.requests, summary.duration / 1e6, errors.status, errors.connect + errors.write + errors.timeout,
    latency:percentile(50) / 1000, latency:percentile(99) / 1000))
end
