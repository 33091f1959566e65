package pricing

import "testing"

func TestFareOfACommute(t *testing.T) {
	got, err := Fare(40)
	if err != nil || got != 150 {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestFareOfAnErrand(t *testing.T) {
	got, err := Fare(55)
	if err != nil || got != 375 {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestFareOfAnAfternoon(t *testing.T) {
	got, err := Fare(180)
	if err != nil || got != 2250 {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestReward(t *testing.T) {
	tests := map[string]struct{ bikes, want int }{
		"empty station": {0, 100},
		"a few bikes":   {4, 60},
		"enough bikes":  {12, 0},
		"running low":   {4, 60},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			if got := Reward(tt.bikes); got != tt.want {
				t.Errorf("Reward(%d) = %d, want %d", tt.bikes, got, tt.want)
			}
		})
	}
}

func TestLastRewardedBike(t *testing.T) {
	bikes := 9
	if Reward(bikes) != 10 {
		t.Error("want a reward of 10 cents")
	}
}

func TestSmallestReward(t *testing.T) {
	if Reward(9) != 10 {
		t.Error("want a reward of 10 cents")
	}
}
