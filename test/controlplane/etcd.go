package controlplane

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
)

type etcdEntry struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value"`
}

// Stored returns all that the API server keeps in etcd, by key.
func (c *ControlPlane) Stored() (map[string][]byte, error) {
	var answer struct {
		Entries []etcdEntry `json:"kvs"`
	}
	everything := map[string][]byte{"key": []byte("/registry/"), "range_end": []byte("/registry0")}
	if err := c.callEtcd("range", everything, &answer); err != nil {
		return nil, err
	}
	stored := map[string][]byte{}
	for _, entry := range answer.Entries {
		stored[string(entry.Key)] = entry.Value
	}
	return stored, nil
}

// Store writes an object's JSON straight into etcd. Unlike a request to the API server, that keeps its UID, its
// managedFields and its status.
func (c *ControlPlane) Store(key string, object []byte) error {
	return c.callEtcd("put", map[string][]byte{"key": []byte(key), "value": object}, &struct{}{})
}

func (c *ControlPlane) callEtcd(method string, request map[string][]byte, answer any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	response, err := http.Post(c.EtcdURL()+"/v3/kv/"+method, "application/json", bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("calling etcd: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("etcd answers a %s with %s", method, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}
