#!/usr/bin/env lua
-- A bounded queue.
local Queue = {}
Queue.__index = Queue

function Queue.new(limit, ...)
  local self = setmetatable({ first = 1, last = 0, limit = limit or math.huge; ... }, Queue)
  return self, select('#', ...)
end

function Queue:push(value)
  if self.last - self.first + 1 >= self.limit then
    return nil, "full: " .. tostring(value)
  elseif value == nil then
    error('no value', 2)
  end
  self.last = self.last + 1
  self[self.last] = value
end

local queue <const> = Queue.new(0x10)
for i = 10, 1, -1 do
  if not queue:push(i ^ 2 // 3) then break end
end
