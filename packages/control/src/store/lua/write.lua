-- Writes one group's documents, if the writer has seen every change to that group.
local knownEpoch, seen, channel, group = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4]

if redis.call('HGET', state, 'epoch') ~= knownEpoch then return 0 end
if tonumber(redis.call('HGET', groups, group) or 0) > seen then return 0 end

for i = 5, #ARGV, 3 do
  local name, revision, text = ARGV[i], ARGV[i + 1], ARGV[i + 2]
  put(name, group, revision, text)
end
-- A user who may not publish still writes: the other nodes also ask on a timer.
redis.pcall('PUBLISH', channel, '')
return 1
