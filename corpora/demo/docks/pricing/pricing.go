// Package pricing prices rides and rewards riders who move bikes to where they are needed.
package pricing

import "errors"

const (
	freeMinutes    = 30
	centsPerMinute = 15
	// After a day the bike counts as lost, and the deposit is charged instead.
	maxMinutes = 24 * 60
)

var ErrDuration = errors.New("a ride lasts from a minute to a day")

// Fare is the price of a ride in cents.
func Fare(minutes int) (int, error) {
	if minutes < 1 || minutes > maxMinutes {
		return 0, ErrDuration
	}
	return max(minutes-freeMinutes, 0) * centsPerMinute, nil
}

// Reward is the credit in cents for leaving a bike at a station that has this many.
func Reward(bikes int) int {
	return max(100-bikes*10, 0)
}
