module Members
  module Plan
    MONTHLY_CENTS = { casual: 0, commuter: 1_900, family: 3_400 }.freeze

    def self.monthly_cents(plan)
      raise ArgumentError, "no such plan: #{plan}" unless MONTHLY_CENTS.key?(plan)

      MONTHLY_CENTS[plan]
    end

    def self.default = :casual
  end
end
