package bearer

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestOnlyTheRightTokenPasses(t *testing.T) {
	for _, test := range []struct {
		token, header string
		want          int
	}{
		{token: "secret", header: "Bearer secret", want: http.StatusOK},
		{token: "secret", header: "bearer  secret ", want: http.StatusOK},
		{token: "secret", header: "Bearer secre", want: http.StatusUnauthorized},
		{token: "secret", header: "Basic secret", want: http.StatusUnauthorized},
		{token: "secret", header: "", want: http.StatusUnauthorized},
		{token: "", header: "", want: http.StatusUnauthorized},
		{token: "", header: "Bearer ", want: http.StatusUnauthorized},
	} {
		req := httptest.NewRequest(http.MethodGet, "/", nil)
		req.Header.Set("Authorization", test.header)
		answer := httptest.NewRecorder()
		Require("admin", test.token, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(answer, req)
		if answer.Code != test.want {
			t.Errorf("%q against the token %q got %d, want %d", test.header, test.token, answer.Code, test.want)
		}
	}
}
