package station

import (
	"errors"
	"testing"
)

func mustNew(t *testing.T, docks int) *Station {
	t.Helper()
	s, err := New(docks)
	if err != nil {
		t.Fatalf("New(%d): %v", docks, err)
	}
	return s
}

func TestNew(t *testing.T) {
	tests := []struct {
		name    string
		docks   int
		wantErr bool
	}{
		{name: "no docks", docks: 0, wantErr: true},
		{name: "one dock", docks: 1},
		{name: "a full controller", docks: MaxDocks},
		{name: "one dock too many", docks: MaxDocks + 1, wantErr: true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if _, err := New(tt.docks); (err != nil) != tt.wantErr {
				t.Errorf("New(%d) gave error %v", tt.docks, err)
			}
		})
	}
}

func TestParkTakesADock(t *testing.T) {
	s := mustNew(t, 12)
	if err := s.Park(3, "B-1042"); err != nil {
		t.Fatal(err)
	}
	if free := s.Free(); free != 11 {
		t.Errorf("%d docks are free, want 11", free)
	}
}

func TestParkRefusesDockZero(t *testing.T) {
	s := mustNew(t, 12)
	if err := s.Park(0, "7"); !errors.Is(err, ErrNoSuchDock) {
		t.Errorf("got %v, want ErrNoSuchDock", err)
	}
}
