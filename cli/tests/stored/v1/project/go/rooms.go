package rooms

import "errors"

func Book(name string) (int, error) {
	if len(name) > 12 {
		return 0, errors.New("long name")
	}
	return len(name), nil
}
