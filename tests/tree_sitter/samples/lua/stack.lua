-- A stack with a limit.
local Stack = {limit = 0x10, usage = [[push, then pop]]}
Stack.__index = Stack

function Stack:push(item, ...)
  if #self >= self.limit then
    error(('full at %d\n'):format(#self)) --[[ never returns ]]
  elseif item ~= nil then
    self[#self + 1] = item
  end
  for _, more in ipairs {...} do self:push(more) end
  return self, "size " .. #self * 2 ^ -1
end
