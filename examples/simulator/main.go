// Command simulator is a tiny made-up simulator of a web service, to try ppotrain tune on. It reads settings.txt and
// machine.json from its working folder, and writes results.csv there.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
)

type machine struct {
	Cores   float64 `json:"cores"`
	CacheMB float64 `json:"cache_mb"`
}

const requestsPerSecond = 900

func main() {
	log.SetFlags(0)
	replicas := flag.Float64("replicas", 1, "how many machines share the load")
	flag.Parse()

	var m machine
	var batch float64
	var eviction string
	settings, settingsErr := os.ReadFile("settings.txt")
	hardware, hardwareErr := os.ReadFile("machine.json")
	_, scanErr := fmt.Sscanf(string(settings), "batch: %g\neviction: %s", &batch, &eviction)
	if err := errors.Join(settingsErr, hardwareErr, scanErr, json.Unmarshal(hardware, &m)); err != nil {
		log.Fatal(err)
	}

	// A request takes 2 ms, 30 ms more after a miss, and its share of a batch's 8 ms.
	missRate := 1 / (1 + m.CacheMB/map[string]float64{"lru": 100, "fifo": 170, "random": 220}[eviction])
	service := 0.002 + 0.03*missRate + 0.008/batch
	cores := m.Cores * *replicas
	load := requestsPerSecond * service / cores
	if load >= 1 {
		log.Fatalf("overloaded: %.0f cores cannot serve %d requests a second", cores, requestsPerSecond)
	}
	filling := (batch - 1) / 2 * *replicas / requestsPerSecond
	latency := filling + service*(1+math.Pow(load, math.Sqrt(2*(m.Cores+1))-1)/(m.Cores*(1-load)))
	price := *replicas * (0.02 + 0.03*m.Cores + 0.0001*m.CacheMB)

	results := fmt.Sprintf("latency_ms,dollars_per_hour,load\n%.3f,%.4f,%.3f\n", 1000*latency, price, load)
	if err := os.WriteFile("results.csv", []byte(results), 0o600); err != nil {
		log.Fatal(err)
	}
}
