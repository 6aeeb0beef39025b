package truncate_test

import (
	"fmt"

	"github.com/pager/pager/internal/truncate"
)

func ExampleRunes() {
	fmt.Printf("%q %q %q", truncate.Runes("naïve", 0), truncate.Runes("naïve", 3), truncate.Runes("naïve", 5))
	// Output: "" "naï" "naïve"
}

func ExampleBytes() {
	fmt.Println(truncate.Bytes("naïve", 3), truncate.Bytes("naïve", 4), truncate.Bytes("naïve", 6))
	// Output: na�… naï… naïve
}
