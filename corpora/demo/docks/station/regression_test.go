package station

import "testing"

// The map in the app once showed a dock as free after a bike was returned to it.
func TestReturnedBikeIsCounted(t *testing.T) {
	harbour := mustNew(t, 12)
	if err := harbour.Park(3, "B-1042"); err != nil {
		t.Fatalf("could not return the bike: %v", err)
	}
	if got := harbour.Free(); got != 11 {
		t.Errorf("the map would show %d free docks", got)
	}
}
