-- Goes before each script that stores documents.
local state, texts, heads, changes, groups = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]

local function put(name, group, revision, text)
  local sequence = redis.call('HINCRBY', state, 'sequence', 1)
  redis.call('HSET', texts, name, text)
  redis.call('HSET', heads, name, revision .. ' ' .. group)
  redis.call('ZADD', changes, sequence, name)
  redis.call('HSET', groups, group, sequence)
end
