module Members
  module Loyalty
    MINUTES_PER_POINT = 5

    def self.points(minutes) = minutes / MINUTES_PER_POINT
  end
end
