{{/* The optional permissions, each with its switch under `rbac`. The agent takes a resource as a section's name, or for one object the switch. */}}
{{- define "agent.optionalRules" -}}
- { switch: quotas, group: '', resources: [resourcequotas, limitranges] }
- { switch: hyperNodes, group: topology.volcano.sh, resources: [hypernodes] }
- { switch: namespaces, group: '', resources: [namespaces] }
- { switch: priorityClasses, group: scheduling.k8s.io, resources: [priorityclasses] }
- { switch: runtimeClasses, group: node.k8s.io, resources: [runtimeclasses] }
- { switch: storageClasses, group: storage.k8s.io, resources: [storageclasses] }
- { switch: persistentVolumes, group: '', resources: [persistentvolumes] }
- { switch: persistentVolumeClaims, group: '', resources: [persistentvolumeclaims] }
- { switch: csiNodes, group: storage.k8s.io, resources: [csinodes] }
- { switch: csiDrivers, group: storage.k8s.io, resources: [csidrivers] }
- { switch: csiStorageCapacities, group: storage.k8s.io, resources: [csistoragecapacities] }
- { switch: volumeAttachments, group: storage.k8s.io, resources: [volumeattachments] }
- { switch: deviceClasses, group: resource.k8s.io, resources: [deviceclasses] }
- { switch: resourceSlices, group: resource.k8s.io, resources: [resourceslices] }
- { switch: resourceClaims, group: resource.k8s.io, resources: [resourceclaims] }
- { switch: resourceClaimTemplates, group: resource.k8s.io, resources: [resourceclaimtemplates] }
- { switch: nodePools, group: karpenter.sh, resources: [nodepools] }
- { switch: autoscalerStatus, group: '', resources: [configmaps], only: cluster-autoscaler-status }
{{- end }}

{{/* The resources whose switch is off, separated by commas. */}}
{{- define "agent.skippedSections" -}}
{{- $skipped := list }}
{{- range include "agent.optionalRules" . | fromYamlArray }}
{{- if not (get $.Values.rbac .switch) }}{{ $skipped = concat $skipped (ternary (list .switch) .resources (hasKey . "only")) }}{{ end }}
{{- end }}
{{- join "," $skipped }}
{{- end }}
