-- Puts back documents that Redis has lost. The highest revision wins.
local knownEpoch, channel = ARGV[1], ARGV[2]

if redis.call('HGET', state, 'epoch') ~= knownEpoch then return 0 end

for i = 3, #ARGV, 4 do
  local name, group, revision, text = ARGV[i], ARGV[i + 1], ARGV[i + 2], ARGV[i + 3]
  local stored = string.match(redis.call('HGET', heads, name) or '', '^%d+') or 0
  if tonumber(revision) > tonumber(stored) then put(name, group, revision, text) end
end
redis.pcall('PUBLISH', channel, '')
return 1
