package mask_test

import (
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/mask"
)

// A JSON API reveals ids on the way in and hides them on the way out.
func Example() {
	key := []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} // really random, and kept secret
	userIDs, err := mask.New[lustid.ID]("user", key)
	if err != nil {
		log.Fatal(err)
	}
	names := map[lustid.ID]string{0x00e3f1a2b4c5d6e7: "first user"}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /users/{id}", func(w http.ResponseWriter, r *http.Request) {
		id, err := userIDs.Reveal(r.PathValue("id"))
		name, found := names[id] // and check that the caller may see this user
		if err != nil || !found {
			http.NotFound(w, r)
			return
		}
		if err := json.NewEncoder(w).Encode(map[string]string{"id": userIDs.Hide(id), "name": name}); err != nil {
			log.Print(err)
		}
	})

	for _, id := range []string{"H7y5jjjeubH9GklF8VZQXE", "H7y5jjjeubH9GklF8VZQX0"} {
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/users/"+id, nil))
		fmt.Print(w.Body)
	}
	// Output:
	// {"id":"H7y5jjjeubH9GklF8VZQXE","name":"first user"}
	// 404 page not found
}
