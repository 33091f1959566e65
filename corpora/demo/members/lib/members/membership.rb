module Members
  class Membership
    TooYoung = Class.new(StandardError)

    MINIMUM_AGE = 16
    LONGEST_PAUSE = 12

    attr_reader :paused_weeks

    def initialize(age:)
      raise TooYoung, "riders must be #{MINIMUM_AGE} or older" if age < MINIMUM_AGE

      @age = age
      @paused_weeks = 0
    end

    def pause(weeks)
      raise ArgumentError, "a pause lasts 1 to #{LONGEST_PAUSE} weeks" unless weeks.between?(1, LONGEST_PAUSE)

      @paused_weeks = weeks
    end

    def active? = @paused_weeks.zero?
  end
end
