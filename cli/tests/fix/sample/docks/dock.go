package docks

type Size uint8

func Slots(size Size) int64 { return int64(size) * 4 }

func Name(number int) string { return "dock" + string(rune('0'+number)) }
