// Package station tracks the bikes in the docks of one station.
package station

import (
	"errors"
	"fmt"
)

// MaxDocks is the number of docks that one controller can drive.
const MaxDocks = 48

var (
	ErrNoSuchDock = errors.New("no such dock")
	ErrOccupied   = errors.New("the dock is occupied")
)

// A Station is a row of docks, numbered from 1.
type Station struct {
	docks int
	bikes map[int]string
}

// New returns an empty station.
func New(docks int) (*Station, error) {
	if docks < 1 || docks > MaxDocks {
		return nil, fmt.Errorf("a station has 1 to %d docks, not %d", MaxDocks, docks)
	}
	return &Station{docks: docks, bikes: map[int]string{}}, nil
}

// Park locks a bike into a dock.
func (s *Station) Park(dock int, bike string) error {
	if dock < 1 || dock > s.docks {
		return ErrNoSuchDock
	}
	if _, taken := s.bikes[dock]; taken {
		return ErrOccupied
	}
	s.bikes[dock] = bike
	return nil
}

// Free counts the empty docks.
func (s *Station) Free() int {
	return s.docks - len(s.bikes)
}
