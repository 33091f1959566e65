local M = {}

M.MAX_MINUTES = 120

function M.hold(minutes)
  if minutes < 1 or minutes > M.MAX_MINUTES then
    error("a hold lasts 1 to 120 minutes")
  end
  return minutes * 60
end

function M.check_code(code)
  assert(#code >= 4, "the code is too short")
  return true
end

function M.remaining(seconds)
  return 60 - math.min(seconds, 60)
end

return M
