//go:build heddle_inject && race

package runtime

// heddleRaceSync makes the race detector heed, or ignore, the goroutine's synchronisation.
func heddleRaceSync(heed bool) {
	if heed {
		RaceEnable()
	} else {
		RaceDisable()
	}
}
