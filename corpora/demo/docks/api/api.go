// Package api serves the riders' app.
package api

import (
	"encoding/json"
	"net/http"
)

const maxHoldMinutes = 20

// Routes returns the handler for every route.
func Routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /holds", hold)
	return mux
}

// hold keeps a bike for a rider who is on the way to it.
func hold(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Minutes int `json:"minutes"`
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, "the body is not JSON", http.StatusBadRequest)
		return
	}
	if request.Minutes < 1 || request.Minutes > maxHoldMinutes {
		http.Error(w, "a hold lasts 1 to 20 minutes", http.StatusUnprocessableEntity)
		return
	}
	w.WriteHeader(http.StatusCreated)
}
