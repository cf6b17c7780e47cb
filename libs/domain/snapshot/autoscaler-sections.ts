import { AUTOSCALER_STATUS, KARPENTER_POOL } from '../kubernetes/autoscaler-fields.js';
import type { AutoscalerStatus, KarpenterPool } from '../kubernetes/autoscaler-objects.js';
import { objects, type SectionDescriptors, v1 } from './section-descriptor.js';

export interface AutoscalerItems {
  nodePools: KarpenterPool;
  autoscalerStatus: AutoscalerStatus;
}

export const AUTOSCALER_SECTIONS: SectionDescriptors<AutoscalerItems> = {
  nodePools: objects(KARPENTER_POOL, { ...v1('karpenter.sh', 'NodePool', 'nodepools'), mayBeAbsent: true }),
  autoscalerStatus: objects(AUTOSCALER_STATUS, {
    ...v1('', 'ConfigMap', 'configmaps'),
    only: { namespace: 'kube-system', name: 'cluster-autoscaler-status' },
  }),
};
