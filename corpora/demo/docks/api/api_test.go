package api

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func post(target, body string) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	Routes().ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, target, strings.NewReader(body)))
	return recorder
}

func TestHoldIsCreated(t *testing.T) {
	if status := post("/holds", `{"minutes": 10}`).Code; status != http.StatusCreated {
		t.Errorf("status %d", status)
	}
}

func TestHoldNeedsADuration(t *testing.T) {
	if status := post("/holds", `{"minutes": 0}`).Code; status != http.StatusUnprocessableEntity {
		t.Errorf("status %d", status)
	}
}
