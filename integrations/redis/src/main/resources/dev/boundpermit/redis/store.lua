-- boundpermit's consume store, format version 2. Every operation is one run of this script.
-- No key has a time to live. A script that fails is not undone, so each write leaves a safe state.
local meta, reservations, completions, times, settled, unsettled, bodies = unpack(KEYS)
local operation, key = ARGV[1], ARGV[2]

-- A full server refuses a script's first write if that may need memory, and none after it. So this
-- write, which changes nothing, lets a full server finish and purge the records that it has.
local function write_even_if_full()
  redis.call('HDEL', meta, '')
end

-- Names the server whose replica this one was. It is empty after a restart, and if INFO is hidden.
local function former_primary()
  local info = redis.pcall('INFO', 'replication')
  local id = type(info) == 'string' and string.match(info, 'master_replid2:(%x+)') or ''
  return string.find(id, '[^0]') and id or ''
end

-- Sets a field on the replicas alone. One that is promoted still has it after a restart.
local function tag_replicas()
  if redis.set_repl and pcall(redis.set_repl, redis.REPL_REPLICA) then
    redis.call('HSET', meta, 'was_replica', '1')
    redis.set_repl(redis.REPL_NONE)
    redis.call('HDEL', meta, 'was_replica')
    redis.set_repl(redis.REPL_ALL)
  end
end

local version, mark, created_at, lost_at, loss, history, was_replica, unprotected = unpack(redis.call('HMGET', meta,
  'format_version', 'purged_through', 'created_at', 'lost_at', 'loss', 'history', 'was_replica', 'unprotected_through'))

if operation == 'open' and not version and ARGV[3] == 'true' then
  local now = ARGV[4]
  if redis.call('EXISTS', unpack(KEYS)) > 0 then
    redis.call('HSET', meta, 'lost_at', now, 'loss', 'Redis was found to have only some of the keys')
  end
  redis.call('HSET', meta, 'format_version', '2', 'created_at', now, 'history', former_primary())
  return {'created'}
elseif operation == 'open' and version == '1' then
  -- The results that it has are added to the key bodies later, a few at a time.
  -- Version 1 noted neither losses nor report-only nodes, so no earlier permit counts as never used.
  write_even_if_full()
  redis.call('HSET', meta, 'format_version', '2', 'history', former_primary(), 'bodies_cursor', '0',
    'unprotected_through', ARGV[4])
  return {}
elseif not version and (operation == 'reserve' or operation == 'batch' or operation == 'marks') then
  return {}
elseif not version and operation ~= 'lost' then
  return redis.error_reply('the store is not there: the server has lost its data, or never had it')
elseif version == '1' and (operation == 'find' or operation == 'unsettled' or operation == 'resolve') then
  -- An operator may work on a store that has not been migrated.
elseif version and version ~= '2' then
  return redis.error_reply('the store has format version ' .. version .. ', and this release reads 2')
end
local purged_through = tonumber(mark) or -math.huge

local function is_promoted(primary)
  return was_replica or (primary ~= '' and primary ~= history)
end

-- Tells whether a record is there, or was purged.
local function has(id, expiry)
  return id == '' or tonumber(expiry) <= purged_through or redis.call('HEXISTS', reservations, id) == 1
end

-- Returns a record's expiry, and the last second through which it is kept; nothing if there is none.
local function times_of(id)
  return string.match(redis.call('HGET', times, id) or '', '(%S+) (%S+)')
end

local function purge(now, most)
  local due = redis.call('ZRANGEBYSCORE', settled, '-inf', '(' .. now, 'LIMIT', '0', most)
  for _, id in ipairs(due) do
    write_even_if_full()
    local expiry = times_of(id)
    if expiry and tonumber(expiry) > purged_through then
      redis.call('HSET', meta, 'purged_through', expiry)
      purged_through = tonumber(expiry)
    end
    redis.call('ZREM', settled, id)
    redis.call('ZREM', bodies, id)
    for _, hash in ipairs({reservations, completions, times}) do
      redis.call('HDEL', hash, id)
    end
  end
  return #due
end

local function record(id)
  return {redis.call('HGET', reservations, id) or '', redis.call('HGET', completions, id) or ''}
end

local function append(list, first, second)
  list[#list + 1] = first
  list[#list + 1] = second
end

-- Runs a command with a list of further arguments, unless that is empty.
local function call_with(command, name, list)
  return #list > 0 and redis.call(command, name, unpack(list)) or {}
end

-- Returns the first of each group of arguments, which is a record's key.
local function ids_of(first, last, step)
  local ids = {}
  for i = first, last, step do
    ids[#ids + 1] = ARGV[i]
  end
  return ids
end

local function may_grant(conditions)
  local created_by, lost_by, unprotected_by, last_expiry, last = string.match(conditions, '(%S+) (%S+) (%S+) (%S+) (%S*)')
  return not (created_at and tonumber(created_at) > tonumber(created_by))
    and not (lost_at and tonumber(lost_at) > tonumber(lost_by))
    and not (unprotected and tonumber(unprotected) > tonumber(unprotected_by))
    and has(last, last_expiry)
end

-- Reserves the records in these arguments, six for each. Adds a word for each to the reply: purged,
-- exists, granted, or an empty one if a condition does not hold.
local function reserve(first, last, reply)
  local stored = call_with('HMGET', reservations, ids_of(first, last, 6))
  local taken, holds, promoted = {}, {}, nil
  local new_records, new_times, new_settled, new_unsettled = {}, {}, {}, {}
  for n = 1, #stored do
    local id, reservation, expiry, keep_until, read_only, conditions = unpack(ARGV, first + 6 * n - 6, first + 6 * n - 1)
    local word = ''
    if tonumber(expiry) <= purged_through then
      word = 'purged'
    elseif stored[n] or taken[id] then
      word = 'exists'
    elseif holds[conditions] or may_grant(conditions) then
      holds[conditions] = true
      if promoted == nil then
        promoted = is_promoted(former_primary())
      end
      word = promoted and '' or 'granted'
    end
    if word == 'granted' then
      taken[id] = true
      append(new_records, id, reservation)
      append(new_times, id, expiry .. ' ' .. keep_until)
      if read_only == 'true' then
        -- It needs no operator whatever its outcome, so it can be purged from the start.
        append(new_settled, keep_until, id)
      else
        append(new_unsettled, '0', id)
      end
    end
    reply[#reply + 1] = word
  end
  if #new_records > 0 then
    tag_replicas()
  end
  call_with('HSET', reservations, new_records)
  call_with('HSET', times, new_times)
  call_with('ZADD', settled, new_settled)
  call_with('ZADD', unsettled, new_unsettled)
  return reply
end

-- Completes the records in these arguments, three for each. Adds done or an empty word for each.
local function complete(first, last, reply)
  write_even_if_full()
  local ids = ids_of(first, last, 3)
  local all_times, stored = call_with('HMGET', times, ids), call_with('HMGET', completions, ids)
  local taken, results, new_bodies, new_settled, settled_ids = {}, {}, {}, {}, {}
  for n = 1, #ids do
    local id, completion, is_settled = unpack(ARGV, first + 3 * n - 3, first + 3 * n - 1)
    local expiry, keep_until = string.match(all_times[n] or '', '(%S+) (%S+)')
    local is_open = keep_until and not stored[n] and not taken[id]
    if is_open then
      taken[id] = true
      append(results, id, completion)
      append(new_bodies, expiry, id)
      if is_settled == 'true' then
        append(new_settled, keep_until, id)
        settled_ids[#settled_ids + 1] = id
      end
    end
    reply[#reply + 1] = is_open and 'done' or ''
  end
  call_with('HSET', completions, results)
  call_with('ZADD', bodies, new_bodies)
  call_with('ZADD', settled, new_settled)
  call_with('ZREM', unsettled, settled_ids)
  return reply
end

-- Lists the bodies of some results that version 1 stored, and tells whether more remain.
local function list_migrated_bodies()
  local cursor = redis.call('HGET', meta, 'bodies_cursor')
  if not cursor then
    return false
  end
  local next_cursor, entries = unpack(redis.call('HSCAN', times, cursor, 'COUNT', 200))
  for i = 1, #entries, 2 do
    if redis.call('HEXISTS', completions, entries[i]) == 1 then
      redis.call('ZADD', bodies, string.match(entries[i + 1], '%S+'), entries[i])
    end
  end
  if next_cursor == '0' then
    redis.call('HDEL', meta, 'bodies_cursor')
  else
    redis.call('HSET', meta, 'bodies_cursor', next_cursor)
  end
  return next_cursor ~= '0'
end

if operation == 'reserve' then
  -- Takes the time and one reservation. A record that exists is the answer.
  purge(ARGV[2], '8')
  local word = reserve(3, 8, {})[1]
  return word == 'exists' and record(ARGV[3]) or word == '' and {} or {word}
elseif operation == 'batch' then
  -- Takes the time, a count, that many reservations, and then completions. The reservations come
  -- before any other write, so that a full server refuses them.
  local last_reserved = 3 + 6 * ARGV[3]
  local reply = complete(last_reserved + 1, #ARGV, reserve(4, last_reserved, {}))
  if last_reserved > 3 then
    purge(ARGV[2], tostring(8 * ARGV[3]))
  end
  return reply
elseif operation == 'probe' then
  -- It is the script's first write, so a full server refuses it as it refuses a reservation.
  redis.call('HSET', meta, 'probe', '')
  redis.call('HDEL', meta, 'probe')
elseif operation == 'marks' then
  -- A replica refuses this write, and so is never believed.
  write_even_if_full()
  local primary = former_primary()
  local state = is_promoted(primary) and 'promoted' or has(key, ARGV[3]) and 'whole' or 'went-back'
  if state == 'whole' then
    tag_replicas()
  end
  return {state, created_at or '', lost_at or '', loss or '', primary}
elseif operation == 'lost' then
  write_even_if_full()
  local at = lost_at and tonumber(lost_at) > tonumber(ARGV[3]) and lost_at or ARGV[3]
  redis.call('HSET', meta, 'format_version', '2', 'lost_at', at, 'loss', ARGV[4], 'history', ARGV[5])
  redis.call('HDEL', meta, 'was_replica')
elseif operation == 'unprotected' then
  -- Sets the time if one is given, and answers it. A replica refuses the write, and so is never believed.
  write_even_if_full()
  if ARGV[3] and ARGV[3] ~= unprotected then
    redis.call('HSET', meta, 'unprotected_through', ARGV[3])
  end
  return {ARGV[3] or unprotected or ''}
elseif operation == 'complete' then
  return complete(2, 4, {})
elseif operation == 'resolve' then
  write_even_if_full()
  if redis.call('ZSCORE', unsettled, key) then
    local _, keep_until = times_of(key)
    redis.call('ZREM', bodies, key)
    redis.call('HSET', completions, key, ARGV[3])
    if ARGV[4] == 'true' then
      redis.call('ZADD', settled, math.max(tonumber(keep_until), tonumber(ARGV[5])), key)
      redis.call('ZREM', unsettled, key)
    end
    return {'done'}
  end
elseif operation == 'bodies' then
  -- Answers whether to ask again, and then the key, the hash and the text of each result.
  write_even_if_full()
  local reply, bytes = {list_migrated_bodies() and 'more' or ''}, 0
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', bodies, '-inf', '(' .. ARGV[3], 'LIMIT', '0', ARGV[4])) do
    local completion = redis.call('HGET', completions, id) or ''
    for _, part in ipairs({id, redis.sha1hex(completion), completion}) do
      reply[#reply + 1] = part
    end
    bytes = bytes + #completion
    if bytes >= tonumber(ARGV[5]) then
      break
    end
  end
  return reply
elseif operation == 'drop' then
  -- A result that was resolved since it was read has another hash, and stays.
  for i = 3, #ARGV, 3 do
    local completion = redis.call('HGET', completions, ARGV[i])
    redis.call('ZREM', bodies, ARGV[i])
    if completion and redis.sha1hex(completion) == ARGV[i + 1] then
      redis.call('HSET', completions, ARGV[i], ARGV[i + 2])
    end
  end
elseif operation == 'find' then
  return record(key)
elseif operation == 'unsettled' then
  local records = {}
  for _, id in ipairs(redis.call('ZRANGEBYLEX', unsettled, '(' .. key, '+', 'LIMIT', 0, ARGV[3])) do
    for _, part in ipairs(record(id)) do
      records[#records + 1] = part
    end
  end
  return records
elseif operation == 'purge' then
  return {tostring(purge(ARGV[3], ARGV[4]))}
end
return {}
