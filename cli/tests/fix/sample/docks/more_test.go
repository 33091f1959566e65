package docks

import (
	"strings"
	"testing"
)

func TestPrefixCopy(t *testing.T) {
	if !strings.HasPrefix(Name(3), "dock") {
		t.Fail()
	}
}

func TestPositive(t *testing.T) {
	for _, size := range [3]Size{2, 2, 5} {
		t.Run("", func(t *testing.T) {
			if Slots(size) <= 0 {
				t.Fail()
			}
		})
	}
}
