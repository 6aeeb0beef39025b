package e2e

import (
	"os"
	"testing"

	"github.com/pager/pager/records/store/postgres/pgtest"
)

// onFile is the setting for a test that is about pager.db, whatever the backend of the rest.
const onFile = "PAGER_DATABASE="

// onPostgres is the setting for a scratch database.
func onPostgres(t testing.TB) string { return onFile + pgtest.Database(t) }

// chosenBackend is the setting for the backend that PAGER_TEST_BACKEND names.
func chosenBackend(t testing.TB) string {
	if os.Getenv("PAGER_TEST_BACKEND") == "postgres" {
		return onPostgres(t)
	}
	return onFile
}
