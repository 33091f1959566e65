require_relative "members/card_number"
require_relative "members/loyalty"
require_relative "members/membership"
require_relative "members/plan"
