package docks

import (
	"strings"
	"testing"
)

// TestSlotsOfASmallDock has one rack.
func TestSlotsOfASmallDock(t *testing.T) {
	t.Parallel()
	if got := Slots(1); got != 4 {
		t.Errorf("Slots(1) = %d, want 4", got)
	}
}

func TestSlotsOfALargeDock(t *testing.T) {
	t.Parallel()
	if got := Slots(9); got != 36 {
		t.Errorf("Slots(9) = %d, want 36", got)
	}
}

func TestName(t *testing.T) {
	t.Run("first", func(t *testing.T) {
		if Name(1) != "dock1" {
			t.Fatalf("the first is wrong")
		}
	})
	t.Run("second", func(t *testing.T) {
		if Name(2) != "dock2" {
			t.Fatalf("the next is wrong")
		}
	})
}

func TestPrefix(t *testing.T) {
	if !strings.HasPrefix(Name(3), "dock") {
		t.Fail()
	}
}
