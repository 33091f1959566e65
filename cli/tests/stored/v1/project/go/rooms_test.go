package rooms

import "testing"

func TestFirst(t *testing.T) {
	if got, err := Book("Ada"); err != nil || got != 3 {
		t.Fatalf("got %d, %v", got, err)
	}
}

func TestAgain(t *testing.T) {
	if size, err := Book("Ada"); err != nil || size != 3 {
		t.Fatal("wrong")
	}
}
